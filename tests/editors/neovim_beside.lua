-- Runs ruff's language server beside shapelens, changes an import on disk, and prints what it saw as JSON.

local driver = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "neovim_driver.lua"))
local wait, hints = driver.wait, driver.displayed

local function problems()
  local sources = vim.tbl_map(function(each)
    return each.source:lower()
  end, vim.diagnostic.get(0))
  table.sort(sources)
  return table.concat(sources, " ")
end

local function write_library(size)
  vim.fn.writefile({ "import torch", "def make():", "    return torch.zeros(" .. size .. ")" }, "library.py")
end

vim.lsp.config("ruff", { cmd = { "ruff", "server" }, filetypes = { "python" } })
vim.lsp.enable("ruff")
vim.fn.writefile({ "[lint]", 'select = ["F401"]' }, "ruff.toml")
write_library(11)
vim.fn.writefile({ "import os", "from library import make", "table = make()", "table.view(11)" }, "user.py")

vim.cmd.edit("user.py")
wait("a hint and the other server's problem", function()
  return hints():find("Tensor[11]", 1, true) and problems() ~= ""
end)
local before = problems()

write_library(22)
wait("the changed import", function()
  return hints():find("Tensor[22]", 1, true) and problems() ~= before
end)
io.stdout:write(vim.json.encode({ before = before, after = problems() }))
