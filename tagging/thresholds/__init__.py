"""Which suggestions become automatic tags: `plan` works it out, `apply` acts on it, `audits` checks it."""
