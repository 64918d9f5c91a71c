<reading unit="mm"><!-- estimated --><value>12</value></reading>
