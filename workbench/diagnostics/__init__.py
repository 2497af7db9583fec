"""The program's own log and crash reports. They stay on this machine: nothing here opens a connection."""
