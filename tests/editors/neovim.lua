-- Drives Neovim through the samples in the current folder, and prints what it saw as JSON.

local PATIENCE_MS = tonumber(vim.env.PATIENCE_S) * 1000
local seen = {}

local function wait(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 50), "never saw " .. what)
end

--- The buffer as it is displayed, with its hints.
local function displayed()
  local lines = vim.api.nvim_buf_get_lines(0, 0, -1, true)
  local hints = vim.tbl_map(function(each)
    return each.inlay_hint
  end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
  table.sort(hints, function(a, b)
    return a.position.character > b.position.character
  end)
  for _, hint in ipairs(hints) do
    local number, column = hint.position.line + 1, hint.position.character
    local label = vim.iter(hint.label):map(function(part)
      return part.value
    end)
    local line = lines[number]
    lines[number] = line:sub(1, column) .. (hint.paddingLeft and " " or "") .. label:join("") .. line:sub(column + 1)
  end
  return table.concat(lines, "\n")
end

local function wait_for_text(text)
  wait(text, function()
    return displayed():find(text, 1, true) ~= nil
  end)
  return displayed()
end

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
