<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-horizon-workbench">
    <comment>Horizon Workbench run</comment>
    <sub-class-of type="application/zip"/>
    <icon name="horizon-workbench"/>
    <glob pattern="*.workbench"/>
  </mime-type>
</mime-info>
