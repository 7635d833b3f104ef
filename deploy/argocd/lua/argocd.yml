# The globals that Argo CD gives a script, for the linter.
base: lua51
globals:
  obj: {any: true}
  actionParams: {any: true}
