<reading unit="C"><station><address><town>Leeds</town></address></station><value>-3.5</value></reading>
