version: 1
name: Heart examination
sites:
  - {name: Aortic, code: AV, mode: heart, x: 42, y: 32, hint: "Second rib space, at the patient's right of the breastbone."}
  - {name: Pulmonic, code: PV, mode: heart, x: 58, y: 32, hint: "Second rib space, at the patient's left of the breastbone."}
  - {name: Tricuspid, code: TV, mode: heart, x: 56, y: 56, hint: "Fourth rib space, at the patient's left of the breastbone."}
  - {name: Mitral, code: MV, mode: heart, x: 68, y: 67, hint: "Fifth rib space, below the middle of the left collarbone."}
