"""What outlasts a turn or a run: agendas, calendars and memory."""
