<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.horizon.workbench</id>
  <name>Horizon Workbench</name>
  <summary>Supervise AI agents on long jobs</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <developer_name>The Horizon Workbench project</developer_name>
  <description>
    <p>
      Agents drift on long jobs and grade their own work, so Horizon Workbench keeps the state outside the model. A
      manager assigns one bounded contract, an executor does it, and an independent auditor checks the real files.
    </p>
    <ul>
      <li>Approve, correct and cap a run while it works</li>
      <li>Step through it, bisect it, and fork it from any point</li>
      <li>Let agents sleep, wake on events and remember</li>
      <li>Watch a scripted demo that needs no key</li>
    </ul>
  </description>
  <launchable type="desktop-id">horizon-workbench.desktop</launchable>
  <provides>
    <binary>workbench</binary>
    <mediatype>application/x-horizon-workbench</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="$version" date="$day"/>
  </releases>
</component>
