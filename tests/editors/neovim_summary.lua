-- Drives `:ShapelensSummary` and the code lens, and prints what it saw as JSON.

local driver = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "neovim_driver.lua"))
local wait = driver.wait
local seen = {}

local function summary_window()
  return vim.iter(vim.api.nvim_list_wins()):find(function(window)
    return vim.bo[vim.api.nvim_win_get_buf(window)].filetype == "shapelens-summary"
  end)
end

local function wait_for_summary(text)
  local shown
  wait(text, function()
    shown = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(summary_window()), 0, -1, true), "\n")
    return shown:find(text, 1, true) ~= nil
  end)
  return shown
end

vim.cmd.edit("resnet.py")
wait("the server", function()
  return #vim.lsp.get_clients({ name = "shapelens", bufnr = 0 }) > 0
end)
vim.cmd.ShapelensSummary()
seen.first = wait_for_summary("-> [8, 10]")

vim.api.nvim_set_current_win(summary_window())
vim.fn.search("^head")
vim.api.nvim_feedkeys(vim.keycode("<CR>"), "x", false)
seen.line = vim.api.nvim_get_current_line()

vim.cmd([[substitute/10/12/]])
wait_for_summary("-> [8, 12]")

local params = { textDocument = vim.lsp.util.make_text_document_params() }
local client = vim.lsp.get_clients({ name = "shapelens" })[1]
local lens = client:request_sync("textDocument/codeLens", params, driver.PATIENCE_MS, 0).result[1]
seen.lens = lens.command.title
vim.ui.select = function(items, options, choose)
  seen.choices = vim.tbl_map(options.format_item, items)
  choose(items[2])
end
vim.ui.input = function(_, answer)
  answer("2,4,7,9 --arg width=4")
end
client:exec_cmd(lens.command, { bufnr = vim.api.nvim_get_current_buf() })
wait_for_summary("Block: [2, 4, 7, 9]")

vim.cmd.ShapelensSizes("numbers")
driver.wait_for_text(": Tensor[2, 4, 7, 9]")

io.stdout:write(vim.json.encode(seen))
