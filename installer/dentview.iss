; For Inno Setup 6.3 or later. windows.py defines Version, Root and Packing. This recipe has never been run.
[Setup]
AppName=dentview
AppVersion={#Version}
DefaultDirName={autopf}\dentview
DisableProgramGroupPage=yes
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
Compression={#Packing}
SetupIconFile={#Root}\dentview.ico
UninstallDisplayIcon={app}\dentview.ico

[InstallDelete]
; An update must not keep the packages of the version before it.
Type: filesandordirs; Name: "{app}\Lib\site-packages"

[Files]
Source: "{#Root}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\dentview"; Filename: "{app}\pythonw.exe"; Parameters: "-I -B -m dentview"; IconFilename: "{app}\dentview.ico"

[Registry]
Root: HKA; Subkey: "Software\Classes\.dcm\OpenWithProgids"; ValueType: string; ValueName: "dentview.dcm"; ValueData: ""; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\dentview.dcm"; ValueType: string; ValueData: "DICOM image"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\dentview.dcm\Application"; ValueType: string; ValueName: "ApplicationName"; ValueData: "dentview"
Root: HKA; Subkey: "Software\Classes\dentview.dcm\DefaultIcon"; ValueType: string; ValueData: "{app}\dentview.ico"
Root: HKA; Subkey: "Software\Classes\dentview.dcm\shell\open\command"; ValueType: string; ValueData: """{app}\pythonw.exe"" -I -B -m dentview ""%1"""
