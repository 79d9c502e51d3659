-- Drives Neovim through the samples in the current folder, and prints what it saw as JSON.

local driver = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "neovim_driver.lua"))
local wait, wait_for_text = driver.wait, driver.wait_for_text
local seen = {}

local function wait_for_diagnostics(present)
  wait(present and "a diagnostic" or "the diagnostic go", function()
    return (#vim.diagnostic.get(0) > 0) == present
  end)
end

vim.cmd.edit("heads.py")
seen.hints = wait_for_text("Tensor[")

vim.fn.search("ones")
vim.lsp.buf.hover()
wait("a hover", function()
  return vim.b.lsp_floating_preview ~= nil
end)
seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.fn.winbufnr(vim.b.lsp_floating_preview), 0, -1, true), "\n")

vim.cmd.edit("classifier.py")
wait_for_diagnostics(true)
wait_for_text("images: Tensor[64, 3, 32, 32]")
seen.diagnostics = vim.diagnostic.get(0)

vim.cmd([[%substitute/32, 32/28, 28/]])
wait_for_diagnostics(false)
seen.edited = wait_for_text("logits: Tensor[")

vim.cmd([[%substitute/28, 28/32, 32/]])
wait_for_diagnostics(true)
vim.fn.search([[return \zsself\.fc]])
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.isPreferred
  end,
})
wait_for_diagnostics(false)
seen.fixed = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")

io.stdout:write(vim.json.encode(seen))
