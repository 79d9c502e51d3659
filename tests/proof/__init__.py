"""Proofs of the operator rules against the real libraries. `docs/operators.md` describes the method.

A proof is a module that makes one `Job` for each operator and hands them to `runner.main`. A job feeds `Call`s to its
`Prover`, which runs each with the library and with the rules, and tallies the verdicts. `op_db.py` is the example.
"""
