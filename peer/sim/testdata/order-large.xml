<order priority="high">
  <customer><address><town>Leeds</town></address></customer>
  <line><item>hinge</item><quantity>40</quantity></line>
  <line><item>bracket</item><quantity>2</quantity></line>
</order>
