"""Work under way: operations, campaigns, model calls, and a view's snapshot of them."""
