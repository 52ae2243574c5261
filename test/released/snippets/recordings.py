from slip_control.recordings import open_recording

recording = open_recording("trial/recording.mcap")
for frame, hand in recording:  # hand is None where the source has no hand state
    print(frame.time_s, frame.pdc)
print(recording.warnings)
