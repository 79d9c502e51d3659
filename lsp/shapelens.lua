-- Neovim 0.11 and later read this file for `vim.lsp.enable("shapelens")`.

-- The plugin's own environment, which `make server` builds, serves when `shapelens` is not on PATH.
local plugin = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h")
local own = vim.fn.exepath(vim.fs.joinpath(plugin, ".venv", vim.fn.has("win32") == 1 and "Scripts" or "bin", "shapelens"))
local program = (vim.fn.executable("shapelens") == 0 and own ~= "") and own or "shapelens"

---@type vim.lsp.Config
return {
  cmd = { program, "server" },
  filetypes = { "python" },
  root_markers = { "pyproject.toml", "setup.py", "setup.cfg", ".git" },
  capabilities = { experimental = { shapelensStatus = true } },
  handlers = {
    ["shapelens/status"] = function(_, status)
      require("shapelens.summary").changed(status.uri)
    end,
  },
  commands = {
    ["shapelens.showSummary"] = function(_, context)
      require("shapelens.summary").open(context.bufnr)
    end,
    ["shapelens.chooseScenario"] = function(command, context)
      require("shapelens.scenarios").choose(context.bufnr, command.arguments[2])
    end,
  },
}
