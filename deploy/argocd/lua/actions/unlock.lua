local pending = (obj.status.lock or {}).pending
if pending == nil then
  error("no lock stops the runs", 0)
elseif actionParams.lock ~= pending then
  error("that is not the lock that stops the runs; check who holds " .. pending .. ", and give its whole ID", 0)
end
obj.metadata.annotations = obj.metadata.annotations or {}
obj.metadata.annotations["infra.argocd.io/unlock"] = pending
return obj
