-- Argo CD writes back the whole object as Lua saw it, and Lua has no null and no 64-bit integer.
if (obj.status or {}).observedGeneration ~= obj.metadata.generation then
  error("the controller has not seen this spec yet; try again in a moment", 0)
elseif obj.status.variablesNeedExactJSON then
  error("an action would change a null or a very large number in spec.vars or spec.values; "
    .. "use kubectl tf, or edit the live manifest", 0)
end
