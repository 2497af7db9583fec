"""The bundled plugins, installed as `workbench_plugins`. They import only `workbench.api`."""
