"""PortAudio, device profiles and the set-up checks."""
