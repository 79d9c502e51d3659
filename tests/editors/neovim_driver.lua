-- What the scripts that drive Neovim share.

local M = { PATIENCE_MS = tonumber(vim.env.PATIENCE_S) * 1000 }

function M.wait(what, condition)
  assert(vim.wait(M.PATIENCE_MS, condition, 50), "never saw " .. what)
end

--- The buffer as it is displayed, with its hints.
function M.displayed()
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

function M.wait_for_text(text)
  M.wait(text, function()
    return M.displayed():find(text, 1, true) ~= nil
  end)
  return M.displayed()
end

return M
