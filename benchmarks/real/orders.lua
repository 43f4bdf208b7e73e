-- The interpreter's load: writes a batch of orders as text, reads it back and sorts it, until it is ended.
local function by_amount(a, b) return a.amount < b.amount end

for batch = 1, math.maxinteger do
  local lines, orders = {}, {}
  for number = 1, 50 do
    lines[number] = string.format("customer%d=%d", number * 7919 % 1000, (batch + number) * 104729 % 9973)
  end
  for customer, amount in table.concat(lines, "\n"):gmatch("(%w+)=(%d+)") do
    orders[#orders + 1] = { customer = customer:upper(), amount = tonumber(amount) }
  end
  table.sort(orders, by_amount)
end
