vim.api.nvim_create_user_command("ShapelensSummary", function(command)
  local depth = command.args:match("^%d%d?$")
  if command.args ~= "" and not depth then
    return vim.notify("shapelens: the depth must be a number below 100", vim.log.levels.ERROR)
  end
  require("shapelens.summary").open(vim.api.nvim_get_current_buf(), tonumber(depth))
end, { nargs = "?", desc = "Show the layers of this file's models, to a depth" })

vim.api.nvim_create_user_command("ShapelensScenario", function()
  require("shapelens.scenarios").choose(vim.api.nvim_get_current_buf())
end, { desc = "Choose the script, the scenario or the input that gives this file its real sizes" })

vim.api.nvim_create_user_command("ShapelensSizes", function(command)
  require("shapelens.scenarios").show_sizes(command.args)
end, {
  nargs = 1,
  complete = function()
    return { "auto", "names", "numbers" }
  end,
  desc = "Show names or numbers in hints",
})
