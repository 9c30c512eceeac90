# Joins a page's HTML, CSS and JavaScript into one C++ string.
#   cmake -DWEB=DIR -DPAGE=NAME -DOUTPUT=FILE -P embed_page.cmake
# A page that opens from disk cannot import, so its modules become one, with main.js last. Their top-level
# names must therefore differ, and only main.js may use another module's names while it loads.

function(read_all result)
  set(all "")
  foreach(file ${ARGN})
    file(READ ${file} text)
    string(APPEND all "\n${text}")
  endforeach()
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

file(GLOB sheets ${WEB}/${PAGE}/*.css)
file(GLOB modules ${WEB}/common/*.js ${WEB}/${PAGE}/*.js)
list(FILTER modules EXCLUDE REGEX "/main\\.js$")
read_all(style ${WEB}/common/theme.css ${sheets})
read_all(script ${modules} ${WEB}/${PAGE}/main.js)
string(REGEX REPLACE "\nimport {[^}]*} from \"[^\"]*\";" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")

file(READ ${WEB}/${PAGE}/index.html html)
string(REGEX REPLACE "(<link rel=\"stylesheet\"[^>]*>\n)+" "@STYLE@" html "${html}")
string(REPLACE "@STYLE@" "<style>${style}</style>\n" html "${html}")
string(REPLACE "<script type=\"module\" src=\"main.js\">" "<script type=\"module\">${script}" html "${html}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace opstamp::page {
std::string_view ${PAGE}_html() { return R\"page(${html})page\"; }
}
")
