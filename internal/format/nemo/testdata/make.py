"""Write the test files with numpy, as NeMo does. Run it in this folder."""

import numpy as np

FIRST = {"input_ids": [1, 70000, 2, 1, 300, 2], "loss_mask": [0.0, True, False] * 2, "seq_start_id": [0, 3]}
SECOND = {"input_ids": [1, 9], "loss_mask": [True, False], "seq_start_id": [0]}

np.save("packed.npy", [FIRST, SECOND])  # type: ignore[arg-type]
ids, mask = np.array([1, 9], np.int32), np.array([True, False])
as_numpy = {"input_ids": ids, "loss_mask": mask, "seq_start_id": [np.int64(0)]}
np.save("numpy_values.npy", [FIRST, as_numpy, FIRST])  # type: ignore[arg-type]
