import numpy as np
import pandas as pd


def test_all_shares_in_the_inputs_order(cli, model, letters, shares, tmp_path):
    cli("name", model, "0=Both", "2=Both", "1=both")
    cli("export", model, "--to", tmp_path / "out.csv", "--shares")
    table = pd.read_csv(tmp_path / "out.csv")
    assert table.id.tolist() == letters.id.tolist()
    assert list(table)[-2:] == ["share_Both", "sparklda_share_both"]
    np.testing.assert_allclose(table.iloc[:, -2:].T, [shares[0] + shares[2], shares[1]], rtol=1e-5)


def test_guarded_cells_are_counted_and_can_be_left_alone(cli, shared_model, tmp_path, caplog):
    cli("export", shared_model, "--to", tmp_path / "plain.csv", "--no-guard")
    assert "--no-guard" not in caplog.text
    cli("export", shared_model, "--to", tmp_path / "guarded.csv")
    assert "360 in handle. Pass --no-guard" in caplog.text
    assert set(pd.read_csv(tmp_path / "plain.csv").handle) == {"@north", "@south"}
    assert set(pd.read_csv(tmp_path / "guarded.csv").handle) == {"'@north", "'@south"}
