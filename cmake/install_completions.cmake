# Runs at install time, with opstamp_command and opstamp_scratch set.

function(opstamp_install_completion shell folder name)
  # Two installs of one build may run at once.
  string(MD5 install "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
  set(script "${opstamp_scratch}/completion-${install}.${shell}")
  execute_process(COMMAND ${opstamp_command} completion ${shell} OUTPUT_FILE "${script}" COMMAND_ERROR_IS_FATAL ANY)
  file(INSTALL "${script}" DESTINATION "${CMAKE_INSTALL_PREFIX}/share/${folder}" RENAME ${name} TYPE FILE)
  file(REMOVE "${script}")
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()

opstamp_install_completion(bash bash-completion/completions opstamp)
opstamp_install_completion(fish fish/vendor_completions.d opstamp.fish)
# Debian's zsh looks in site-functions under /usr/local only. CPack stages /usr inside a folder of its own.
if(CMAKE_INSTALL_PREFIX MATCHES "/usr/?$" AND EXISTS /etc/debian_version)
  opstamp_install_completion(zsh zsh/vendor-completions _opstamp)
else()
  opstamp_install_completion(zsh zsh/site-functions _opstamp)
endif()
