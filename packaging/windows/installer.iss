; For Inno Setup 6.3 or newer. packaging/build gives it Version and Dist.
#define Name "Horizon Workbench"
#define Window "{app}\Horizon Workbench.exe"

[Setup]
AppId=local.horizon.workbench
AppName={#Name}
AppVersion={#Version}
AppPublisher=The Horizon Workbench project
DefaultDirName={autopf}\{#Name}
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
LicenseFile=..\..\LICENSE
UninstallDisplayIcon={#Window}
OutputDir={#Dist}
OutputBaseFilename=horizon-workbench-{#Version}-setup
SolidCompression=yes
WizardStyle=modern

[InstallDelete]
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Dist}\horizon-workbench\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\{#Name}"; Filename: "{#Window}"

; The folder is not put on the PATH, where its small python3.exe would hide a real one.
[Registry]
Root: HKA; Subkey: "Software\Classes\.workbench"; ValueType: string; ValueData: "HorizonWorkbench.Run"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\HorizonWorkbench.Run"; ValueType: string; ValueData: "{#Name} run"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\HorizonWorkbench.Run\DefaultIcon"; ValueType: string; ValueData: "{#Window},0"
Root: HKA; Subkey: "Software\Classes\HorizonWorkbench.Run\shell\open\command"; ValueType: string; ValueData: """{#Window}"" ""%1"""

[Run]
Filename: "{app}\workbench.exe"; Parameters: "service start"; Flags: runhidden; Check: StoppedTheService
Filename: "{#Window}"; Description: "Open {#Name}"; Flags: nowait postinstall skipifsilent

[UninstallRun]
Filename: "{app}\workbench.exe"; Parameters: "service login off"; Flags: runhidden; RunOnceId: "Login"
Filename: "{app}\workbench.exe"; Parameters: "service stop"; Flags: runhidden; RunOnceId: "Stop"

[Code]
var
  Stopped: Boolean;

// The service has no window for Setup to close, and Windows does not replace a program that is running.
function PrepareToInstall(var NeedsRestart: Boolean): String;
var
  Code: Integer;
begin
  Stopped := Exec(ExpandConstant('{app}\workbench.exe'), 'service stop', '', SW_HIDE, ewWaitUntilTerminated, Code);
  Result := '';
end;

function StoppedTheService: Boolean;
begin
  Result := Stopped;
end;
