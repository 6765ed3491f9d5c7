"""What a suggestion by `uplift` costs, beside one by `model` today and at an earlier commit."""
