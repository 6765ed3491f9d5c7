"""A chain of stores over MQTT. `member` is a store's side, and `office` is head office's."""
