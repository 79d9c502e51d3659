-- A window with the layers of a buffer's models. It follows edits, and Enter goes to the code of a layer.

local ask = require("shapelens.server").ask
local M = {}

local HIGHLIGHTS = { bold = "Title", dim = "Comment", yellow = "DiagnosticWarn" }
local namespace = vim.api.nvim_create_namespace("shapelens.summary")
--- The one summary that is open: its `buffer`, the `source` that it follows, its `depth` and its `lines`.
local view

local function is_open()
  return view ~= nil and vim.fn.bufwinid(view.buffer) ~= -1
end

local function draw(lines)
  local texts = vim.tbl_map(function(line)
    return line.text
  end, lines)
  view.lines = lines
  vim.bo[view.buffer].modifiable = true
  vim.api.nvim_buf_set_lines(view.buffer, 0, -1, true, texts)
  vim.bo[view.buffer].modifiable = false
  vim.api.nvim_buf_clear_namespace(view.buffer, namespace, 0, -1)
  for number, line in ipairs(lines) do
    local look = { end_col = #line.text, hl_group = HIGHLIGHTS[line.style] }
    vim.api.nvim_buf_set_extmark(view.buffer, namespace, number - 1, 0, look)
  end
end

local function update()
  local source, width = view.source, vim.api.nvim_win_get_width(vim.fn.bufwinid(view.buffer))
  ask(source, "shapelens/summary", { depth = view.depth, width = width }, function(lines, client)
    if is_open() and view.source == source then
      view.encoding = client.offset_encoding
      draw(lines)
    end
  end)
end

local function go_to_code()
  local line = view.lines[vim.fn.line(".")]
  if line and type(line.location) == "table" then
    vim.cmd.wincmd("p")
    vim.lsp.util.show_document(line.location, view.encoding, { reuse_win = true })
  end
end

local function split()
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden, vim.bo[buffer].filetype = "wipe", "shapelens-summary"
  local where = vim.o.columns >= 160 and { split = "right", width = 80 } or { split = "below" }
  local window = vim.api.nvim_open_win(buffer, false, where)
  for option, value in pairs({ number = false, relativenumber = false, wrap = false, signcolumn = "no" }) do
    vim.wo[window][0][option] = value
  end
  vim.keymap.set("n", "<CR>", go_to_code, { buffer = buffer, desc = "Go to this layer's code" })
  vim.keymap.set("n", "q", vim.cmd.close, { buffer = buffer, desc = "Close the summary" })
  return { buffer = buffer, lines = {} }
end

function M.open(source, depth)
  if is_open() and source == view.buffer then
    source = view.source
  elseif #vim.lsp.get_clients({ name = "shapelens", bufnr = source }) == 0 then
    return vim.notify("shapelens is not attached to this buffer", vim.log.levels.WARN)
  end
  view = is_open() and view or split()
  view.source, view.depth = source, depth or 2
  update()
end

--- The server has brought a document up to date.
function M.changed(uri)
  if is_open() and vim.api.nvim_buf_is_loaded(view.source) and vim.uri_from_bufnr(view.source) == uri then
    update()
  end
end

return M
