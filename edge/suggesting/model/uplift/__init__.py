"""The `uplift` arm: suggest what adds most to the order, and not what would be ordered anyway.

`visits` turns the log into numbers. From them `wishes` learns what guests add unprompted,
`response` what showing adds to that, and `displacement` and `takers` what a taken suggestion
pushes out. `policy` values each item by all three, and `slates` fills the three places.
"""
