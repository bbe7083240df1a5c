# What `cmake --install` puts where. The components `server` and `view` are the two packages.
find_program(HELP2MAN help2man)
set(here ${CMAKE_CURRENT_LIST_DIR})

function(vx_install_program name section component summary)
    install(TARGETS ${name} RUNTIME COMPONENT ${component})
    install(FILES ${here}/completion.bash RENAME ${name} COMPONENT ${component}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    if(NOT HELP2MAN)
        message(STATUS "${name} gets no manual page, for want of help2man")
        return()
    endif()
    set(page ${PROJECT_BINARY_DIR}/${name}.${section})
    add_custom_command(OUTPUT ${page} DEPENDS ${name} ${here}/manual.h2m VERBATIM
                       COMMAND ${HELP2MAN} --no-info --section=${section} --name=${summary}
                               --source=voxeld --include=${here}/manual.h2m --output=${page}
                               $<TARGET_FILE:${name}>)
    add_custom_target(${name}-manual ALL DEPENDS ${page})
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section} COMPONENT ${component})
endfunction()

vx_install_program(voxeld 8 server "a voxel game server")
vx_install_program(voxelctl 1 server "control a running voxeld")
vx_install_program(voxel-world 1 server "inspect, mend and restore a voxeld world")
vx_install_program(voxel-web 8 server "the web console and HTTP API of a voxeld")
vx_install_program(voxel-bot 1 server "play on a voxeld server from a script")
install(PROGRAMS systemd/voxeld-backup DESTINATION libexec COMPONENT server)

set(data ${CMAKE_INSTALL_DATADIR}/voxeld)
install(DIRECTORY config/game DESTINATION ${data} COMPONENT server)
install(DIRECTORY config/web DESTINATION ${data} COMPONENT server PATTERN "*.json" EXCLUDE
        PATTERN types EXCLUDE)
install(FILES config/prometheus/alerts.yml DESTINATION ${data}/prometheus COMPONENT server)
install(FILES config/voxeld.d.ts DESTINATION ${data} COMPONENT server)
# The links in example lead to ../mods, so the two stay side by side.
install(DIRECTORY config/example config/mods config/modules DESTINATION ${data}/examples
        COMPONENT server)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT server)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT server)
install(FILES systemd/sysusers.conf RENAME voxeld.conf DESTINATION lib/sysusers.d COMPONENT server)
install(FILES systemd/tmpfiles.conf RENAME voxeld.conf DESTINATION lib/tmpfiles.d COMPONENT server)
install(FILES systemd/sysctl.conf RENAME 30-voxeld.conf DESTINATION lib/sysctl.d COMPONENT server)
# The units hold paths, which `cmake --install --prefix` chooses only then.
configure_file(${here}/install_units.cmake.in install_units.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/install_units.cmake COMPONENT server)

if(TARGET voxel-view)
    vx_install_program(voxel-view 6 view "play on a voxeld server, or alone")
    install(DIRECTORY config/game DESTINATION ${CMAKE_INSTALL_DATADIR}/voxel-view COMPONENT view)
endif()
