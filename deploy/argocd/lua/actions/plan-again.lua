if obj.spec.suspend then
  error("no run starts while spec.suspend is set; resume first", 0)
end
obj.metadata.annotations = obj.metadata.annotations or {}
-- Any new value asks for a run, and this write makes the next one differ.
obj.metadata.annotations["infra.argocd.io/reconcile"] = "argocd-" .. obj.metadata.resourceVersion
return obj
