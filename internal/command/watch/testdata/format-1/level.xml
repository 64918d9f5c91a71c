<level>3</level>
