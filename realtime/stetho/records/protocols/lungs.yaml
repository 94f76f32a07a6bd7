version: 1
name: Lung examination
sites:
  - {name: Front right, code: Ar, mode: lung, x: 31, y: 42, hint: "Below the right collarbone. Ask for deep breaths through the mouth."}
  - {name: Front left, code: Al, mode: lung, x: 69, y: 42, hint: "Below the left collarbone. Ask for deep breaths through the mouth."}
  - {name: Back left, code: Pl, mode: lung, view: back, x: 37, y: 68, hint: "Below the left shoulder blade."}
  - {name: Back right, code: Pr, mode: lung, view: back, x: 63, y: 68, hint: "Below the right shoulder blade."}
