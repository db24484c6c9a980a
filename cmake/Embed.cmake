# Script mode: writes INPUT to OUTPUT as the C array SYMBOL.
file(READ ${INPUT} hex HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = \"${bytes}\";\n")
