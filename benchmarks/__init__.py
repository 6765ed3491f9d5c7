"""Speed, memory and accuracy. docs/benchmarks.md has the method and the current figures."""
