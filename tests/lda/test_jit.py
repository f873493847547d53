import os
import subprocess
import sys
import zipfile


def test_a_kernel_in_a_zip_runs_without_a_writable_home(tmp_path):
    module = "from sparklda.lda.kernels.jit import kernel\n@kernel\ndef twice(x): return 2 * x"
    with zipfile.ZipFile(tmp_path / "shipped.zip", "w") as archive:
        archive.writestr("shipped.py", module)
    environment = {"HOME": f"{os.devnull}/home", "PYTHONPATH": str(tmp_path / "shipped.zip")}
    command = [sys.executable, "-c", "import shipped; print(shipped.twice(21))"]
    assert subprocess.run(command, env=environment, capture_output=True, text=True).stdout == "42\n"
