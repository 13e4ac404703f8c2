# Run by CPack before it packs: folders would otherwise carry the packager's umask to every machine.
execute_process(COMMAND find "${CPACK_TEMPORARY_DIRECTORY}" -type d -exec chmod 00755 {} +
                COMMAND_ERROR_IS_FATAL ANY)
