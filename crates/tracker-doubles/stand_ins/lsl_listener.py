"""Prints a marker stream's source ID, then each marker's stamp, age and text."""

import pylsl
from lifetime import exit_when_stdin_closes

exit_when_stdin_closes()
print("ready")
streams = []
while not streams:
    streams = pylsl.resolve_byprop("type", "Markers", timeout=0.2)
inlet = pylsl.StreamInlet(streams[0])
inlet.open_stream()
print(streams[0].source_id())
while True:
    (text,), stamp_s = inlet.pull_sample()
    print(stamp_s, pylsl.local_clock() - stamp_s, text, sep="\t")
