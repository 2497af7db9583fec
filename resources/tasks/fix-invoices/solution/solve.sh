#!/bin/bash
set -e
cd /app

# step: rounding
sed -i 's|round(cents \* percent / 100)|(cents * percent + 50) // 100|' shop/money.py

# step: discount
sed -i 's/quantity > BULK/quantity >= BULK/' shop/discounts.py

# step: tax
sed -i 's/percent_of(self.subtotal(), /percent_of(self.subtotal() - self.discount(), /' shop/invoice.py

# step: empty
sed -i 's/self.lines = lines/self.lines = list(lines)/' shop/invoice.py
