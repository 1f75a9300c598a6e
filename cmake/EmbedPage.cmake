# Joins the page's template, style and modules into a C array, with no tool but CMake:
#   cmake -DFOLDER=src/tool/export/page -DOUTPUT=html_shell.c -P EmbedPage.cmake
# The modules end up in one scope, so their top-level names must differ, an import must be one
# line, and a module must be listed after those that it uses while it loads.

set(modules data dom format calls table function flame heat roofline overview main)

# The text's SHA-256 in Base64, as a Content-Security-Policy names it.
function(policy_hash text result)
  set(digits "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
  string(SHA256 hex "${text}")
  set(encoded "")
  foreach(start RANGE 0 63 3)
    string(SUBSTRING "${hex}00" ${start} 3 twelve_bits)
    math(EXPR high "0x${twelve_bits} >> 6")
    math(EXPR low "0x${twelve_bits} & 63")
    string(SUBSTRING "${digits}" ${high} 1 high)
    string(SUBSTRING "${digits}" ${low} 1 low)
    string(APPEND encoded "${high}${low}")
  endforeach()
  string(SUBSTRING "${encoded}" 0 43 encoded)
  set(${result} "sha256-${encoded}=" PARENT_SCOPE)
endfunction()

set(SCRIPT "")
foreach(module IN LISTS modules)
  file(READ ${FOLDER}/${module}.js text)
  string(REGEX REPLACE "\nimport [^\n]*" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  string(APPEND SCRIPT "${text}")
endforeach()
file(READ ${FOLDER}/style.css STYLE)
policy_hash("${SCRIPT}" SCRIPT_HASH)
policy_hash("${STYLE}" STYLE_HASH)

file(READ ${FOLDER}/shell.html shell)
string(CONFIGURE "${shell}" shell @ONLY)
file(WRITE ${OUTPUT}.html "${shell}")
file(READ ${OUTPUT}.html bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT}
  "#include \"tool/export/html_data.h\"\nconst unsigned char html_shell[] = {${bytes}0};\n")
