local pending = (obj.status.plan or {}).pending
if pending == nil then
  error("no plan waits for approval", 0)
elseif obj.spec.planOnly then
  error("nothing is applied while spec.planOnly is set", 0)
elseif actionParams.plan ~= pending then
  error("that is not the plan that waits; review " .. pending .. ", and give its whole ID", 0)
end
obj.metadata.annotations = obj.metadata.annotations or {}
obj.metadata.annotations["infra.argocd.io/approve"] = pending
return obj
