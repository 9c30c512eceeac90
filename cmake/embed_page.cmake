# Joins a page's HTML, CSS and JavaScript into one C++ string, since a page that opens from disk cannot import.
#   cmake -DESBUILD=PROGRAM -DWEB=DIR -DPAGE=NAME -DOUTPUT=FILE -P embed_page.cmake

file(READ ${WEB}/${PAGE}/index.html html)

# Replaces `tag` in the HTML with the bundle of `entry`, between `open` and `close`. esbuild escapes whatever
# would end the element. It names each source in a comment, from WEB, so the text is the same in every checkout.
function(inline tag entry open close)
  string(FIND "${html}" "${tag}" place)
  if(place EQUAL -1)
    message(FATAL_ERROR "${WEB}/${PAGE}/index.html must have ${tag}")
  endif()
  execute_process(COMMAND ${ESBUILD} ${PAGE}/${entry} --bundle --format=esm --log-level=warning
                  WORKING_DIRECTORY ${WEB} OUTPUT_VARIABLE bundle COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "${tag}" "${open}\n${bundle}${close}" html "${html}")
  set(html "${html}" PARENT_SCOPE)
endfunction()

inline([[<link rel="stylesheet" href="main.css">]] main.css "<style>" "</style>")
inline([[<script type="module" src="main.js"></script>]] main.js [[<script type="module">]] "</script>")
file(WRITE ${OUTPUT} "#include <string_view>
namespace opstamp::page {
std::string_view ${PAGE}_html() { return R\"page(${html})page\"; }
}
")
