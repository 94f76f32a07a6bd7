version: 1
name: thinklabs-one
description: Thinklabs One. Its output is analog, so it appears under the name of your USB adapter.
band_hz: [20, 2000]
hints:
  - Choose the widest filter setting. The others cut off part of the heart or lung sounds.
  - Start with the volume at 5, and turn it down if stetho reports clipping.
tried_on_hardware: false
sources:
  band_hz: https://www.thinklabs.com/manual---stethoscope-filter-selection
  hints:
    - https://support.thinklabs.com/support/solutions/articles/48001059720-clipping-explanation
    - http://support.thinklabs.com/customer/en/portal/articles/2733782-connecting-to-polycom-for-telemedicine
