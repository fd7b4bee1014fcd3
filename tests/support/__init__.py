"""What the tests share: invented resources, servers that misbehave, and the product."""
