<View>
  <Text name="text" value="$text"/>
  <Choices name="label" toName="text" showInline="true">
  </Choices>
  <Style>.htx-highlight {background-color: #ffc40055 !important}</Style>
  <Choices name="rulemill_why_text" toName="text" perRegion="true" visibleWhen="choice-selected" whenTagName="label" whenChoiceValue="rulemill-never"><Choice value="evidence"/></Choices>
</View>
