"""Side-by-side measurements that fill the tables of docs/benchmarks.md."""
