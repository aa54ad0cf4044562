def test_editing_a_subroutine_renews_its_callers_cache(tmp_path, run_python):
    header = "from skmeta._utils.jit import kernel, subroutine\n"
    (tmp_path / "outer.py").write_text(
        header + "from inner import value\n@kernel\ndef get(): return value()"
    )
    for number in (1, 22):
        (tmp_path / "inner.py").write_text(
            header + f"@subroutine\ndef value(): return {number}"
        )
        assert int(run_python("import outer; print(outer.get())")) == number
