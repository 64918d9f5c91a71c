<order priority="low"><line><item>washer</item><quantity>1</quantity></line></order>
