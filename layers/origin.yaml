layer: origin
description: Outside material, kept verbatim. Every file that is not part of an object. Added and removed, never changed.
