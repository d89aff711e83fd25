package atomicfile

import "os"

// Windows has no atomic rename.
var replaceFile = os.WriteFile
