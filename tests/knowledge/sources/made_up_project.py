"""An invented parcel service, with tasks whose right answers are known. A model wrote all of it."""


def record(title, context, decision, status="Accepted"):
    return (
        f"# {title}\n\nDate: 2024-03-01\n\n## Status\n\n{status}\n\n## Context\n\n{context}\n\n"
        f"## Decision\n\n{decision}\n\n## Consequences\n\nThe team will look at this again if the volume doubles.\n"
    )


RECORDS = {
    "0001-no-cache-for-rates.md": record(
        "1. Shipping rates are not cached",
        "A quote takes 40 ms. Redis was proposed as a cache for rates, but carriers change surcharges without notice.",
        "Every quote reads its rates from PostgreSQL. We run no Redis and no other cache.",
    ),
    "0002-weights-in-grams.md": record(
        "2. Weights are whole grams",
        "Parcel weights were floats in kilograms, and rounding put some parcels in the wrong price band.",
        "A weight is an integer number of grams. Pounds and ounces are converted at the edge, rounding up.",
    ),
    "0003-poll-carriers.md": record(
        "3. Poll carriers for tracking events",
        "Customers want to see where a parcel is.",
        "A scheduler polls each carrier every five minutes.",
        "Superseded by [ADR-0006](0006-tracking-webhooks.md)",
    ),
    "0004-delivery-retries.md": record(
        "4. Policies for failed deliveries",
        "Couriers made any number of retries when nobody was at home, and depots filled up.",
        "A courier makes two attempts. Then the parcel goes to the nearest locker for seven days.",
    ),
    "0005-label-format.md": record(
        "5. Labels are printed as ZPL",
        "Thermal printers scale a PDF label, and the barcode then fails to scan.",
        "We render each label as ZPL, with a Code 128 barcode. A PDF is offered only as a preview.",
    ),
    "0006-tracking-webhooks.md": record(
        "6. Carriers push tracking events",
        "Polling ran into the carriers' rate limits.",
        "Carriers send tracking events to a signed webhook. Nothing polls them.",
    ),
    "0007-graphql.md": record(
        "7. A GraphQL gateway for merchants",
        "Some merchants asked for GraphQL beside the REST endpoints.",
        "Put a GraphQL gateway in front of the merchant endpoints.",
        "Rejected",
    ),
    "0008-customs.md": "# 8. 报关单在下单时生成\n\n## 状态\n\n已接受\n\n## 背景\n\n"
    "跨境包裹到了口岸才补报关单，常被海关扣留。\n\n"
    "## 决策\n\n跨境订单在下单时就生成报关单，缺少商品编码的订单一律拒收。\n",
    "0009-addresses.md": record(
        "9. Addresses are stored as they were typed",
        "Normalising postcodes and street names sent parcels to the wrong flats.",
        "We keep the address exactly as the sender typed it. A geocoder's suggestion is stored beside it.",
    ),
}

FILES = {f"docs/adr/{name}": text for name, text in RECORDS.items()} | {
    "README.md": "# Parcels\n\nA service that quotes, labels and tracks parcels.\n\n## Running\n\n"
    "Go ahead and run the tests first. Then commit your changes and push the branch for review.\n",
    "docs/operations.md": "# Operations\n\n## Depot manifests\n\nA depot's manifest must be closed before 18:00, "
    "because the night lorry is loaded from it.\n\n## Git\n\nThe status line shows if a branch is ahead or behind. "
    "Issues 6 and 7 of the last review are fixed. The other one is the same.\n\n## Errors\n\n"
    "A traceback lists the most recent call last, with the file, line and module.\n",
    "CHANGELOG.md": "# Changelog\n\n## 1.2\n\n- Add a Redis cache for shipping rates.\n- Print labels as PDF.\n",
    "tests/data/secrets.md": "# Cache\n\nThe Redis cache of shipping rates has the password of the test account.\n",
    "src/pricing/bands.py": "# The bands are in grams: see ADR-0002.\nBANDS = [500, 2000]\n",
}

COMMITS = [
    "Pad invoice numbers to nine digits\n\nThe tax office's portal refuses shorter invoice numbers, so they must keep "
    "their leading zeros.",
    "Sign tracking webhooks (ADR-0006)\n\nAnyone could post a delivered event.",
    "Tidy the imports",
]

# Each task, and words of the decision that it must be given.
TASKS = {
    "add a Redis cache in front of the shipping rates": "We run no Redis",
    "quotes feel slow, could we cache the rates?": "We run no Redis",
    "accept parcel weights in kilograms as floats": "integer number of grams",
    "support pounds and ounces in the weight field": "rounding up",
    "change the delivery retry policy": "two attempts",
    "let the courier try a third time when nobody is at home": "two attempts",
    "generate the label as a PDF for thermal printers": "as ZPL",
    "poll the new carrier for tracking events": "Nothing polls them",
    "expose GraphQL to merchants": "This was rejected",
    "normalise postcodes before saving an address": "exactly as the sender typed it",
    "跨境包裹的报关单改到发货时再生成": "下单时就生成报关单",
    "strip the leading zeros from invoice numbers": "tax office",
    "close the depot manifest at 19:00": "before 18:00",
}

NO_SUBJECT = [
    "go ahead",
    "now do the same for the other one",
    "fix issues 6, 7",
    "run the tests, commit and push",
    "looks good, thanks",
    "why did you change that?",
    "是的，继续",
    "这个是不是可以了",
    'Traceback (most recent call last):\n  File "/usr/lib/python3.11/runpy.py", line 3, in <module>\n    run()',
]

ABOUT_SOMETHING_ELSE = [
    "make the piano roll scroll smoothly while a song plays",
    "the shader flickers when the camera is inside the water",
    "store the chess opening book in a trie",
    "add a dark theme to the recipe editor",
    "the kernel module leaks memory when the USB device is unplugged",
    "show the event calendar by week",
    "train the classifier with a lower learning rate",
    "print the sheet music in two columns",
    "把相册里的照片按拍摄地点分组",
    "给游戏角色加上二段跳",
]
