package grade

import "os"

// Windows has no atomic rename.
var replaceFile = os.WriteFile
